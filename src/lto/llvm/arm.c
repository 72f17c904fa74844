// Reads a module's variant of Arm from its triple and its module flags, and compares variants. Last
// come the features in its functions' attributes.
//
// A module flag such as !{i32 1, !"min_enum_size", i32 4} is a METADATA_NODE, whose operands are
// metadata IDs plus one. The strings have the first IDs. The METADATA_VALUE records have the next,
// and each gives the value ID of a constant (see globals.h).
#include "lto/llvm/arm.h"

#include "base/glob.h"
#include "lto/llvm/globals.h"
#include "lto/llvm_options.h"

bool is_for_arm(const IrModule *module) {
  return module->triple && matches_one_of(module->triple, "arm[-v]* thumb[-v]*");
}

enum { FLAG_BEHAVIOUR, FLAG_NAME, FLAG_VALUE, FLAG_OPERANDS };

typedef struct {
  ArmVariant variant;
  IdList values, metadata;   // By ID: an integer's value, or 0 for anything else.
  u32 enum_name, wchar_name; // The IDs of the flags' names, plus one.
  bool has_module;
} FlagReader;

// If a file has two modules, they have the same flags.
static bool enters_for_flags(void *context, u32 block) {
  FlagReader *reader = context;
  if (block != MODULE_BLOCK_ID)
    return block == CONSTANTS_BLOCK_ID || block == METADATA_BLOCK_ID;
  bool is_first = !reader->has_module;
  reader->has_module = true;
  return is_first;
}

static u32 integer_at(IdList list, u64 id) { return id < list.count ? list.items[id] : 0; }

static void read_names(FlagReader *reader, const BitRecord *record) {
  MetadataStrings strings = open_metadata_strings(record);
  for (Text string; next_metadata_string(&strings, &string);) {
    PUSH(&reader->metadata, 0);
    if (text_is(string, "min_enum_size"))
      reader->enum_name = reader->metadata.count;
    else if (text_is(string, "wchar_size"))
      reader->wchar_name = reader->metadata.count;
  }
}

static void read_node(FlagReader *reader, const BitRecord *record) {
  u64 name = record->operands.count == FLAG_OPERANDS ? operand(record, FLAG_NAME) : 0;
  u32 value = integer_at(reader->metadata, operand(record, FLAG_VALUE) - 1);
  if (name && value && name == reader->enum_name)
    reader->variant.min_enum_size = value;
  else if (name && value && name == reader->wchar_name)
    reader->variant.wchar_size = value;
}

static bool read_flag_record(void *context, const BitRecord *record) {
  FlagReader *reader = context;
  if (record->block == MODULE_BLOCK_ID) {
    if (declares_global(record))
      PUSH(&reader->values, 0);
  } else if (record->block == CONSTANTS_BLOCK_ID) {
    if (record->code != CST_CODE_SETTYPE) // An integer's lowest bit is its sign.
      PUSH(&reader->values, record->code == CST_CODE_INTEGER ? operand(record, 0) >> 1 : 0);
  } else if (record->code == METADATA_STRINGS) {
    read_names(reader, record);
  } else if (record->code == METADATA_VALUE) {
    PUSH(&reader->metadata, integer_at(reader->values, operand(record, 1)));
  } else if (record->code == METADATA_NODE) {
    read_node(reader, record);
  }
  return true;
}

ArmVariant read_arm_variant(const IrModule *module) {
  const char *name = module->triple + strlen(starts_with(module->triple, "arm") ? "arm" : "thumb");
  FlagReader reader = {
      .variant = {.float_abi = ends_with(name, "hf") ? HARD_FLOAT_ABI : SOFT_FLOAT_ABI,
                  .architecture = copy_text((Text){name, strcspn(name, "-")})}};
  walk_bitstream(module->bytes, (BitVisitor){enters_for_flags, read_flag_record, &reader});
  return reader.variant;
}

static bool conflict(u32 a, u32 b) { return a && b && a != b; }

bool join_arm_variant(ArmVariant *common, ArmVariant added, bool is_merged) {
  if (conflict(common->min_enum_size, added.min_enum_size) ||
      conflict(common->wchar_size, added.wchar_size) ||
      conflict(common->float_abi, added.float_abi) ||
      (is_merged && common->architecture && !equal(common->architecture, added.architecture)))
    return false;
  *common = (ArmVariant){max(common->min_enum_size, added.min_enum_size),
                         max(common->wchar_size, added.wchar_size), added.float_abi,
                         is_merged ? added.architecture : common->architecture};
  return true;
}

// Features

#define OPTIONAL_FEATURES                                                                          \
  "?vfp* ?fp* ?fullfp16 ?d32 ?neon ?sha2 ?aes ?crypto ?mve* ?dsp ?strict-align ?execute-only"

enum { NEWEST_KNOWN_TO_HAVE_NO_TRAPPING = 22 };

// A list of features reads like "+dsp,+vfp2sp,-neon".
typedef struct {
  StringSet features;
  Map counts; // How many lists have each feature.
  u32 list_count;
} FeatureCounter;

static bool enters_for_features(void *context, u32 block) {
  return block == MODULE_BLOCK_ID || block == PARAMATTR_GROUP_BLOCK_ID;
}

// In a group's record, a string attribute is its key and its value, each with a NUL at the end.
static const char *find_attribute(const BitRecord *group, const char *key) {
  const char *found = memmem(string_in(group), group->operands.count, key, strlen(key) + 1);
  return found ? found + strlen(key) + 1 : NULL;
}

// The groups come before the globals, at which the module is left.
static bool count_features(void *context, const BitRecord *record) {
  FeatureCounter *counter = context;
  if (record->block == MODULE_BLOCK_ID)
    return !declares_global(record);
  const char *list = find_attribute(record, "target-features");
  counter->list_count += list != NULL;
  StringList features = split_string(list ? list : "", ",");
  EACH(feature, features) {
    add_to_set(&counter->features, *feature);
    ++*map_slot(&counter->counts, text_of(*feature));
  }
  return true;
}

StringList with_arm_features(StringList options, const LtoRequest *request) {
  // This CPU is the plugin's default, but Clang would give it the architecture's usual FPU.
  options = without_options(options, "mcpu=generic");
  // Clang has this default too. It affects only Tag_ABI_FP_exceptions.
  if (request->backend->version && request->backend->version <= NEWEST_KNOWN_TO_HAVE_NO_TRAPPING &&
      !first_match(options, NO_TRAPPING "*"))
    PUSH(&options, NO_TRAPPING);
  if (first_match(options, "-mattr*"))
    return options;
  FeatureCounter counter = {0};
  EACH(input, request->inputs)
    if (!input->is_unused)
      walk_bitstream(input->bytes, (BitVisitor){enters_for_features, count_features, &counter});
  StringList removals = {0}; // They come last, as they do in Clang.
  EACH(feature, counter.features.list) {
    if (!matches_one_of(*feature, OPTIONAL_FEATURES))
      continue;
    if (**feature == '-')
      PUSH(&removals, format("-mattr=%s", *feature));
    else if (map_get(&counter.counts, text_of(*feature)) == counter.list_count)
      PUSH(&options, format("-mattr=%s", *feature));
  }
  return join_lists(options, removals);
}
