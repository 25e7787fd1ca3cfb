// The numbers of the wire format.

/** The high three bits of an initial byte, in place. */
export const enum Major {
  Unsigned = 0x00,
  Negative = 0x20,
  Bytes = 0x40,
  Text = 0x60,
  Array = 0x80,
  Map = 0xa0,
  Tag = 0xc0,
  Simple = 0xe0,
}

export const enum SimpleValue {
  False = 20,
  True,
  Null,
  Undefined,
}

export const enum Tag {
  DateText = 0,
  DateEpoch = 1,
  Bignum = 2,
  NegativeBignum = 3,
  StringRef = 25,
  Identifier = 39,
  OldRecordDefinition = 105,
  StringSpace = 256,
  Set = 258,
  Map = 259,
  ShapedArray = 39649,
  ShapedMap = 39650,
  SelfDescribed = 55799,
  BundledStrings = 57337,
  RecordDefinitions = 57342,
  LastRecordId = 57599,
}

const STORAGE_TAGS: readonly unknown[] = [
  Tag.StringRef,
  Tag.StringSpace,
  Tag.ShapedArray,
  Tag.ShapedMap,
  Tag.BundledStrings,
];

/** Whether a tag says how a value is stored, so that one written by hand would change other values. */
export function isStorageTag(tag: number | bigint): boolean {
  return STORAGE_TAGS.includes(tag) || (tag >= Tag.RecordDefinitions && tag <= Tag.LastRecordId);
}
