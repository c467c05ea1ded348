// What the tests that need a GPU share.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <string>

#include "opferry/cuda/philox.h"
#include "opferry/cuda/stream.h"

// Skips the test where there is no GPU.
class OnGpu : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;
};

// Holds up the stream for a tenth of a second.
void hold_up(cudaStream_t stream);
void write_late(void* destination, int value, cudaStream_t stream);
void write_philox(void* seed_and_offset, opferry::PhiloxState state, cudaStream_t stream);

// Waits for `stream` alone.
template <typename T = int>
T read(const void* source, cudaStream_t stream) {
  T value{};
  opferry::memcpy_and_sync(&value, source, sizeof value, cudaMemcpyDeviceToHost, stream);
  return value;
}

template <typename Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const opferry::Error& error) {
    return error.what();
  }
  return "no error";
}

#define EXPECT_ERROR(statement, text) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, text, error_of([&] { statement; }))
