// The layouts of records, in a table for each block. A table is indexed by the record's code. Codes
// that weld uses nowhere else are numbers here, with their names from llvm/Bitcode/LLVMBitCodes.h.
#include "lto/llvm/layouts.h"

// clang-format off
#define IGNORED {.role = IGNORED_RECORD}
#define CONTEXT(layout) {CONTEXT_RECORD, .operands = (layout)}
#define DEFINES(space, layout) {DEFINING_RECORD, layout, space}
#define TYPE(layout) DEFINES(TYPES, layout)
#define VALUE(layout) DEFINES(VALUES, layout)
#define NODE(layout) DEFINES(METADATA, layout)
#define BODY(layout) {BODY_RECORD, .operands = (layout)}
#define RESULT(layout) {RESULT_RECORD, .operands = (layout)}
// clang-format on

// MODULE_CODE_IFUNC is left out, because LLVM may import a resolver that no index lists.
static const RecordLayout module_layouts[] = {
    [MODULE_CODE_VERSION] = IGNORED,
    [MODULE_CODE_TRIPLE] = CONTEXT("*n"),
    [3] = CONTEXT("*n"), // DATALAYOUT
    [MODULE_CODE_ASM] = CONTEXT("*n"),
    [MODULE_CODE_SECTIONNAME] = DEFINES(SECTION_NAMES, "*n"),
    [MODULE_CODE_GLOBALVAR] = VALUE("NtninnennnnnkanNnn"),
    [MODULE_CODE_FUNCTION] = VALUE("NtnnnanenGnonkoonnNn"),
    [11] = DEFINES(GC_NAMES, "*n"), // GCNAME
    [12] = DEFINES(COMDATS, "Nn"),  // COMDAT
    [13] = IGNORED,                 // VSTOFFSET
    [MODULE_CODE_ALIAS] = VALUE("Ntn-nnnnnnN"),
    [MODULE_CODE_SOURCE_FILENAME] = CONTEXT("*n"),
    [MODULE_CODE_HASH] = IGNORED, // An importer takes the hash from its index.
    [19] = CONTEXT("*n"),         // ASM_PROPERTY
    [MODULE_CODE_GUIDLIST] = IGNORED,
};

static const RecordLayout type_layouts[] = {
    [1] = IGNORED, // NUMENTRY
    [TYPE_CODE_VOID] = TYPE(""),
    [3] = TYPE(""), // FLOAT
    [4] = TYPE(""), // DOUBLE
    [TYPE_CODE_LABEL] = TYPE(""),
    [TYPE_CODE_OPAQUE] = TYPE("n"),
    [7] = TYPE("n"), // INTEGER
    [TYPE_CODE_POINTER] = TYPE("tn"),
    [10] = TYPE(""),    // HALF
    [11] = TYPE("nt"),  // ARRAY
    [12] = TYPE("ntn"), // VECTOR
    [13] = TYPE(""),    // X86_FP80
    [14] = TYPE(""),    // FP128
    [15] = TYPE(""),    // PPC_FP128
    [TYPE_CODE_METADATA] = TYPE(""),
    [17] = TYPE(""),      // X86_MMX
    [18] = TYPE("n*t"),   // STRUCT_ANON
    [19] = CONTEXT("*n"), // STRUCT_NAME
    [TYPE_CODE_STRUCT_NAMED] = TYPE("n*t"),
    [TYPE_CODE_FUNCTION] = TYPE("n*t"),
    [22] = TYPE(""),  // TOKEN
    [23] = TYPE(""),  // BFLOAT
    [24] = TYPE(""),  // X86_AMX
    [25] = TYPE("n"), // OPAQUE_POINTER
    [27] = TYPE("n"), // BYTE
};

// A block's address has no layout, as it depends on the body of its function. It still takes an ID.
static const RecordLayout constant_layouts[] = {
    [CST_CODE_SETTYPE] = IGNORED,
    [2] = VALUE(""), // NULL
    [3] = VALUE(""), // UNDEF
    [CST_CODE_INTEGER] = VALUE("n"),
    [5] = VALUE("*n"), // WIDE_INTEGER
    [6] = VALUE("*n"), // FLOAT
    [CST_CODE_AGGREGATE] = VALUE("*c"),
    [8] = VALUE("*n"),    // STRING
    [9] = VALUE("*n"),    // CSTRING
    [10] = VALUE("nccn"), // CE_BINOP
    [CST_CODE_CE_CAST] = VALUE("ntc"),
    [12] = VALUE("t*tc"),  // CE_GEP_OLD
    [13] = VALUE("ccc"),   // CE_SELECT
    [17] = VALUE("tccn"),  // CE_CMP
    [20] = VALUE("t*tc"),  // CE_INBOUNDS_GEP
    [21] = VALUE(""),      // BLOCKADDRESS
    [22] = VALUE("*n"),    // DATA
    [24] = VALUE("tn*tc"), // CE_GEP_WITH_INRANGE_INDEX_OLD
    [25] = VALUE("ncn"),   // CE_UNOP
    [26] = VALUE(""),      // POISON
    [27] = VALUE("tc"),    // DSO_LOCAL_EQUIVALENT
    [29] = VALUE("tc"),    // NO_CFI_VALUE
    [CST_CODE_INLINEASM] = VALUE("t*n"),
    [31] = VALUE("tnr*tc"), // CE_GEP_WITH_INRANGE
    [32] = VALUE("tn*tc"),  // CE_GEP
    [33] = VALUE("cccc"),   // PTRAUTH
    [34] = VALUE("ccccc"),  // PTRAUTH2
    [35] = VALUE("n"),      // BYTE
    [36] = VALUE("*n"),     // WIDE_BYTE
};

// LLVM imports a compile unit without its lists of enums, retained types, variables and macros.
static const RecordLayout metadata_layouts[] = {
    [2] = NODE("tc"), // VALUE
    [3] = NODE("*m"), // NODE
    [METADATA_NAME] = CONTEXT("*n"),
    [5] = NODE("*m"),       // DISTINCT_NODE
    [7] = NODE("nnnMmnnn"), // LOCATION
    [METADATA_NAMED_NODE] = CONTEXT("*M"),
    [13] = NODE("nmmmm"),        // SUBRANGE
    [14] = NODE("nnm*n"),        // ENUMERATOR
    [15] = NODE("nnmynnnnnmnm"), // BASIC_TYPE
    [METADATA_FILE] = NODE("nmmnmm"),
    [METADATA_DERIVED_TYPE] = NODE("nnmmnmmynynmnmn"),
    [METADATA_COMPOSITE_TYPE] = NODE("nnmmnmmznznmnmmmmmmmmmnmnm"),
    [19] = NODE("nnmn"), // SUBROUTINE_TYPE
    [METADATA_COMPILE_UNIT] = NODE("nnmmnmnmn--n-mn-nnnnmmnn"),
    [METADATA_SUBPROGRAM] = NODE("nmmmmnmnmnnnmmmmnmmmn"),
    [22] = NODE("nmmnn"),         // LEXICAL_BLOCK
    [23] = NODE("nmmn"),          // LEXICAL_BLOCK_FILE
    [24] = NODE("nmm"),           // NAMESPACE
    [25] = NODE("nmmn"),          // TEMPLATE_TYPE
    [26] = NODE("nnmmnm"),        // TEMPLATE_VALUE
    [27] = NODE("nmmmmnmnnmmnm"), // GLOBAL_VAR
    [28] = NODE("nmmmnmnnnm"),    // LOCAL_VAR
    [29] = NODE("*n"),            // EXPRESSION
    [31] = NODE("nnmmnmmm"),      // IMPORTED_ENTITY
    [32] = NODE("nmmmmmmnn"),     // MODULE
    [33] = NODE("nnnmm"),         // MACRO
    [34] = NODE("nnnmm"),         // MACRO_FILE
    [METADATA_STRINGS] = IGNORED,
    [METADATA_GLOBAL_DECL_ATTACHMENT] = DEFINES(ATTACHMENTS, "-*nM"),
    [37] = NODE("nmm"),                      // GLOBAL_VAR_EXPR
    [METADATA_INDEX_OFFSET] = CONTEXT("--"), // Without an index, LLVM reads all the metadata.
    [METADATA_INDEX] = IGNORED,
    [40] = NODE("nmmmnnn"), // LABEL
    [46] = NODE("*M"),      // ARG_LIST
    [47] = NODE("n"),       // ASSIGN_ID
};

// A call has a value only if its function type says so.
static const RecordLayout function_layouts[] = {
    [FUNC_CODE_DECLAREBLOCKS] = IGNORED, // The terminators give the same count.
    [2] = RESULT("wvnn"),                // INST_BINOP
    [3] = RESULT("wtnn"),                // INST_CAST
    [6] = RESULT("ww"),                  // INST_EXTRACTELT
    [7] = RESULT("wvw"),                 // INST_INSERTELT
    [8] = RESULT("wvv"),                 // INST_SHUFFLEVEC
    [10] = BODY("w"),                    // INST_RET
    [11] = BODY("nnv"),                  // INST_BR
    [12] = BODY("tvn*cn"),               // INST_SWITCH
    [13] = BODY("annnf"),                // INST_INVOKE
    [15] = BODY(""),                     // INST_UNREACHABLE
    [16] = RESULT("t*sn"),               // INST_PHI
    [19] = RESULT("ttcnn"),              // INST_ALLOCA
    [20] = RESULT("wtnn"),               // INST_LOAD
    [23] = RESULT("tvt"),                // INST_VAARG
    [26] = RESULT("w*n"),                // INST_EXTRACTVAL
    [27] = RESULT("ww*n"),               // INST_INSERTVAL
    [28] = RESULT("wvnn"),               // INST_CMP2
    [29] = RESULT("wvwn"),               // INST_VSELECT
    [31] = BODY("tv*n"),                 // INST_INDIRECTBR
    [33] = BODY(""),                     // DEBUG_LOC_AGAIN
    [34] = BODY("anFf"),                 // INST_CALL
    [35] = BODY("nnmmnnn"),              // DEBUG_LOC
    [36] = BODY("nn"),                   // INST_FENCE
    [39] = BODY("w"),                    // INST_RESUME
    [41] = RESULT("wtnnnn"),             // INST_LOADATOMIC
    [43] = RESULT("nt*w"),               // INST_GEP
    [44] = BODY("wwnn"),                 // INST_STORE
    [45] = BODY("wwnnnn"),               // INST_STOREATOMIC
    [46] = RESULT("wwvnnnnnn"),          // INST_CMPXCHG
    [47] = RESULT("tnn*nw"),             // INST_LANDINGPAD
    [55] = BODY("n*w"),                  // OPERAND_BUNDLE
    [56] = RESULT("wnn"),                // INST_UNOP
    [57] = BODY("annlf"),                // INST_CALLBR
    [58] = RESULT("w"),                  // INST_FREEZE
    [59] = RESULT("wwnnnnn"),            // INST_ATOMICRMW
    [61] = BODY("MMMM"),                 // DEBUG_RECORD_VALUE
    [62] = BODY("MMMM"),                 // DEBUG_RECORD_DECLARE
    [63] = BODY("MMMMMMM"),              // DEBUG_RECORD_ASSIGN
    [64] = BODY("MMMv"),                 // DEBUG_RECORD_VALUE_SIMPLE
    [65] = BODY("MM"),                   // DEBUG_RECORD_LABEL
    [66] = BODY("MMMM"),                 // DEBUG_RECORD_DECLARE_VALUE
};

static const RecordLayout value_name_layouts[] = {
    [1] = BODY("c*n"), // VST_CODE_ENTRY
    [2] = BODY("*n"),  // VST_CODE_BBENTRY
    [3] = IGNORED,     // VST_CODE_FNENTRY
};

static const RecordLayout attribute_list_layouts[] = {[2] = DEFINES(ATTRIBUTE_LISTS, "*g")};
static const RecordLayout attribute_group_layouts[] = {[3] = DEFINES(ATTRIBUTE_GROUPS, "-n*A")};

// The metadata of an instruction follows the instruction's number. That of the function has none.
static RecordLayout attachment_layout(const BitRecord *record) {
  enum { METADATA_ATTACHMENT = 11 };
  if (record->code != METADATA_ATTACHMENT)
    return (RecordLayout){.role = UNKNOWN_RECORD};
  return (RecordLayout)BODY(record->operands.count % 2 ? "n*nM" : "*nM");
}

#define LOOK_UP(table)                                                                             \
  (record->code < COUNT_OF(table) ? (table)[record->code] : (RecordLayout){.role = UNKNOWN_RECORD})

RecordLayout layout_of(const BitRecord *record) {
  switch (record->block) {
  case IDENTIFICATION_BLOCK_ID:
  case METADATA_KIND_BLOCK_ID:
  case OPERAND_BUNDLE_TAGS_BLOCK_ID:
  case SYNC_SCOPE_NAMES_BLOCK_ID:
    return (RecordLayout)CONTEXT("*n");
  case MODULE_BLOCK_ID:
    return LOOK_UP(module_layouts);
  case TYPE_BLOCK_ID_NEW:
    return LOOK_UP(type_layouts);
  case PARAMATTR_BLOCK_ID:
    return LOOK_UP(attribute_list_layouts);
  case PARAMATTR_GROUP_BLOCK_ID:
    return LOOK_UP(attribute_group_layouts);
  case CONSTANTS_BLOCK_ID:
    return LOOK_UP(constant_layouts);
  case METADATA_BLOCK_ID:
    return LOOK_UP(metadata_layouts);
  case FUNCTION_BLOCK_ID:
    return LOOK_UP(function_layouts);
  case VALUE_SYMTAB_BLOCK_ID:
    return LOOK_UP(value_name_layouts);
  case METADATA_ATTACHMENT_ID:
    return attachment_layout(record);
  default:
    return (RecordLayout){.role = UNKNOWN_RECORD};
  }
}
