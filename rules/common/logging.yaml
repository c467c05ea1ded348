# Log lines, and streaming of what the other tables do not cover.
version: 1
rules:
  - id: log.line
    macro: LOG
    to: OPFERRY_LOG
    include: opferry/logging.h
    caveat: &level TORCH_CPP_LOG_LEVEL is not read, so the least level written starts as WARNING.
    examples:
      - '{ int n = 0; LOG(INFO) << ++n; LOG(WARNING) << "line " << ++n << std::endl; return n; }'

  - id: log.line_if
    macro: LOG_IF
    to: OPFERRY_LOG_IF
    include: opferry/logging.h
    caveat: *level
    examples:
      - "{ int n = 0; LOG_IF(FATAL, n > 0) << ++n; LOG_IF(ERROR, n == 0) << ++n; return n; }"

  - id: log.verbose
    macro: VLOG
    to: OPFERRY_VLOG
    include: opferry/logging.h
    caveat: *level
    examples:
      - "{ int n = 0; VLOG(2) << ++n; return n; }"

  - id: log.verbose_if
    macro: VLOG_IF
    to: OPFERRY_VLOG_IF
    include: opferry/logging.h
    caveat: *level
    examples:
      - "{ int n = 0; VLOG_IF(1, n > 0) << ++n; VLOG_IF(1, n == 0) << ++n; return n; }"

  - id: log.show_info
    function: at::ShowLogInfoToStderr
    to: opferry::ShowLogInfoToStderr()
    include: opferry/logging.h
    examples:
      - |
        {
          const int before = FLAGS_caffe2_log_level;
          c10::ShowLogInfoToStderr();
          return std::exchange(FLAGS_caffe2_log_level, before);
        }

  - id: log.level
    constant: FLAGS_caffe2_log_level
    to: opferry::log_level
    include: opferry/logging.h
    examples:
      - FLAGS_caffe2_log_level

  - id: log.check
    macro: CHECK
    to: OPFERRY_ABORT_UNLESS
    include: opferry/logging.h
    examples:
      - '{ int n = 0; CHECK(++n == 1) << "got " << ++n; return n; }'

  # PyTorch only counts these, and only if the application has asked it to.
  - id: log.api_usage
    macro: C10_LOG_API_USAGE_ONCE
    to: OPFERRY_LOG_API_USAGE_ONCE
    include: opferry/logging.h
    examples:
      - '{ C10_LOG_API_USAGE_ONCE("package.operator"); return 1; }'
      - '{ C10_LOG_API_USAGE_ONCE("no semicolon") static int n = 2; return n; }'

  - id: print.enums
    operator: [at::MemoryFormat::operator<<, at::Layout::operator<<]
    keep: true
    examples:
      - |
        {
          std::ostringstream out;
          out << x.layout() << nhwc.suggest_memory_format();
          return out.str();
        }

  - id: print.options
    operator: at::TensorOptions::operator<<
    keep: true
    caveat: Only the dtype and the device are printed.
    examples:
      - |
        {
          std::ostringstream out;
          out << x.options();
          return out.str().find("device=cpu") != std::string::npos;
        }

  - id: print.vector
    operator: std::operator<<
    params: [values]
    when: {values: vector}
    to: $self << opferry::str($values)
    include: opferry/error.h
    caveat: The elements are printed in the default format, whatever the stream is set to.
    examples:
      - |
        {
          std::ostringstream out;
          out << "got " << x.sizes().vec() << ' ' << std::vector<int>(101);
          return out.str();
        }
