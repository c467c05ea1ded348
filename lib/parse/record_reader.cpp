// A precompiled header is a stream of records, and most are plain lists of numbers in 6-bit groups.
// LLVM makes two checked calls for each group, which is a tenth of a small file's parse. The
// linker's --wrap (see CMakeLists.txt) puts this in place of its reader, for such records.

#include <llvm/Bitstream/BitstreamReader.h>
#include <llvm/Support/Endian.h>

namespace opferry {
namespace {

class NumberReader {
 public:
  explicit NumberReader(const llvm::BitstreamCursor& cursor)
      : bytes_(cursor.getBitcodeBytes()), bit_(cursor.GetCurrentBitNo()) {}

  /// Returns false near the end of the stream, and for a number of more than 64 bits.
  bool read(std::uint64_t& number) {
    number = 0;
    for (unsigned shift = 0; shift < 64 && (bit_ / 8) + 2 <= bytes_.size(); shift += 5) {
      const std::uint64_t group = llvm::support::endian::read16le(&bytes_[bit_ / 8]) >> (bit_ % 8);
      bit_ += 6;
      number |= (group & (kContinues - 1)) << shift;
      if ((group & kContinues) == 0) return true;
    }
    return false;
  }

  std::uint64_t bit() const { return bit_; }

 private:
  static constexpr std::uint64_t kContinues = 1U << 5U;

  llvm::ArrayRef<std::uint8_t> bytes_;
  std::uint64_t bit_;
};

}  // namespace

using RecordReader = llvm::Expected<unsigned>(llvm::BitstreamCursor& cursor, unsigned abbreviation,
                                              llvm::SmallVectorImpl<std::uint64_t>& values,
                                              llvm::StringRef* blob);
RecordReader read_any_record asm(
    "__real__ZN4llvm15BitstreamCursor10readRecordEjRNS_15SmallVectorImplImEEPNS_9StringRefE");
RecordReader read_record asm(
    "__wrap__ZN4llvm15BitstreamCursor10readRecordEjRNS_15SmallVectorImplImEEPNS_9StringRefE");

llvm::Expected<unsigned> read_record(llvm::BitstreamCursor& cursor, unsigned abbreviation,
                                     llvm::SmallVectorImpl<std::uint64_t>& values,
                                     llvm::StringRef* blob) {
  NumberReader numbers(cursor);
  std::uint64_t code = 0;
  std::uint64_t count = 0;
  if (abbreviation == llvm::bitc::UNABBREV_RECORD && numbers.read(code) && numbers.read(count) &&
      count < cursor.SizeInBytes()) {
    const std::size_t known = values.size();
    values.resize_for_overwrite(known + count);
    if (llvm::all_of(llvm::drop_begin(values, known),
                     [&](std::uint64_t& value) { return numbers.read(value); })) {
      if (llvm::Error error = cursor.JumpToBit(numbers.bit())) return error;
      return code;
    }
    values.truncate(known);
  }
  return read_any_record(cursor, abbreviation, values, blob);
}

}  // namespace opferry
