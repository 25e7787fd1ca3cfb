#pragma once

#include <cstdint>

namespace cborseek::tag {

inline constexpr uint64_t kDateText = 0;
inline constexpr uint64_t kDateEpoch = 1;
inline constexpr uint64_t kBignum = 2;
inline constexpr uint64_t kNegativeBignum = 3;
inline constexpr uint64_t kDecimalFraction = 4;
inline constexpr uint64_t kStringRef = 25;
inline constexpr uint64_t kNamedObject = 27;
inline constexpr uint64_t kShareable = 28;
inline constexpr uint64_t kSharedValue = 29;
inline constexpr uint64_t kUuid = 37;
inline constexpr uint64_t kIdentifier = 39;
inline constexpr uint64_t kIpv4 = 52;
inline constexpr uint64_t kIpv6 = 54;
inline constexpr uint64_t kDaysSinceEpoch = 100;
inline constexpr uint64_t kStringSpace = 256;
inline constexpr uint64_t kSet = 258;
inline constexpr uint64_t kMap = 259;
inline constexpr uint64_t kNetworkAddress = 260;
inline constexpr uint64_t kNetworkPrefix = 261;
inline constexpr uint64_t kEmbeddedJson = 262;
inline constexpr uint64_t kHexadecimal = 263;
inline constexpr uint64_t kExtendedTime = 1001;
inline constexpr uint64_t kDayText = 1004;
inline constexpr uint64_t kShapedArray = 39649;
inline constexpr uint64_t kShapedMap = 39650;
inline constexpr uint64_t kSelfDescribed = 55799;

// cbor-x's records. An id is itself a tag, and 105 is an older spelling of `kRecordDefinition`.
inline constexpr uint64_t kOldRecordDefinition = 105;
inline constexpr uint64_t kBundledStrings = 57337;
inline constexpr uint64_t kRecordDefinitions = 57342;
inline constexpr uint64_t kRecordDefinition = 57343;
inline constexpr uint64_t kFirstRecordId = 57344;
inline constexpr uint64_t kRecordIds = 256;

constexpr bool isRecordId(uint64_t tag) { return tag - kFirstRecordId < kRecordIds; }

}  // namespace cborseek::tag
