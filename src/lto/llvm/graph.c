// Reads a module into a graph: first the nodes and their IDs, then the records that need more than
// their layouts, then functions, and last the visitor of the bitstream.
//
// The context is all that affects an importer besides what it imports. That follows from
// llvm/lib/Linker/IRMover.cpp and llvm/lib/Bitcode/Reader/MetadataLoader.cpp. Apart from each
// CONTEXT_RECORD, it is:
//
// - The named structs, which are matched with the importer's by name. With typed pointers they are
//   also matched through the types of the globals that both modules have.
// - The variables that are not static. Those that the importer has are put in this module's order.
// - Debug information that is subject to C++'s one definition rule (ODR): types that have an
//   identifier, and their members. The first copy to be read stands in for those of later modules.
//   So if there is any, the context has all the metadata that is read without being imported.
#include "lto/llvm/graph.h"

#include "lto/llvm/records.h"

#include <stdlib.h>

// What the reader must remember of a global, or of a cast of one.
typedef struct {
  u32 id;     // Its value ID.
  u32 type;   // For a function, its type ID.
  u32 target; // The value ID of its initialiser, aliasee or operand.
} ValueLink;

// A node of debug information that is subject to the ODR if its scope is.
typedef struct {
  u32 node, scope;
} DebugMember;

typedef struct GraphReader {
  ModuleGraph *graph;
  RecordSplitter splitter;
  SourceModule module;
  GuidSet wanted;
  IdList edges[ID_SPACE_COUNT]; // From each ID to its edge.
  VEC(ValueLink) links;         // Sorted by ID. Those of the globals come first.
  IdList defined_functions;     // Their bodies come in this order.
  Guids listed_guids;           // Indexed by value ID. A global that has none has 0.
  VEC(DebugMember) members;
  IdList always_read; // The nodes of metadata that LLVM reads, whatever it imports.
  Buffer is_odr_type; // Indexed by node, and no longer than it needs to be.

  struct {
    Text static_prefix; // For guid_of.
    u32 module_count, constant_type;
    bool has_typed_pointers, has_failed;
    u32 function_count;                 // How many FUNCTION_BLOCKs have been met.
    u32 shared_values, shared_metadata; // The counts of IDs outside any function.
    bool is_past_globals;
    GraphGlobal *function; // The function being read, or NULL.
    u32 local_count;       // Its arguments and instructions that have values.
  } state;
} GraphReader;

// Nodes and IDs

static u32 start_node(GraphReader *reader) {
  ModuleGraph *graph = reader->graph;
  u32 edge_count = graph->edges.count + reader->splitter.references.count;
  PUSH(&graph->nodes, (GraphNode){reader->splitter.text.count, .first_edge = edge_count});
  return graph->nodes.count - 1;
}

static GraphNode *last_node(const GraphReader *reader) {
  return &reader->graph->nodes.items[reader->graph->nodes.count - 1];
}

static SplitRecord extend_node(GraphReader *reader, const BitRecord *record, const char *layout) {
  SplitRecord split = split_record(&reader->splitter, record, layout, reader->edges[VALUES].count);
  last_node(reader)->is_unknown |= !split.fits;
  return split;
}

static u32 edge_to(const GraphReader *reader, IdSpace space, u64 id) {
  return id < reader->edges[space].count ? reader->edges[space].items[id] : UNKNOWN_NODE;
}

// A record may refer to a later one, so this waits until a function or the globals have been read.
static void resolve_references(GraphReader *reader) {
  EACH(reference, reader->splitter.references)
    PUSH(&reader->graph->edges, edge_to(reader, reference->space, reference->id));
  reader->splitter.references.count = 0;
}

// Records that need more than their layouts. Each has just become the last node.

static bool has_named_struct(const RecordSplitter *splitter, u64 type) {
  return type >= splitter->types.count || splitter->types.items[type].has_named_struct;
}

// The type's parts are the references from `first` on.
static void note_type(GraphReader *reader, u32 code, u32 node, u32 first) {
  RecordSplitter *splitter = &reader->splitter;
  bool is_named = code == TYPE_CODE_STRUCT_NAMED || code == TYPE_CODE_OPAQUE;
  TypeFacts type = {code, splitter->type_parts.count, splitter->references.count - first, is_named};
  for (u32 i = first; i < splitter->references.count; i++) {
    PUSH(&splitter->type_parts, splitter->references.items[i].id);
    type.has_named_struct |= has_named_struct(splitter, splitter->references.items[i].id);
  }
  PUSH(&splitter->types, type);
  if (is_named)
    PUSH(&reader->graph->context, node);
  reader->state.has_typed_pointers |= code == TYPE_CODE_POINTER;
}

static void add_global_to_context(GraphReader *reader, const BitRecord *record) {
  u64 type = operand(record, GLOBAL_TYPE);
  bool matches_types =
      reader->state.has_typed_pointers && has_named_struct(&reader->splitter, type);
  if (is_static(record) || (!matches_types && record->code != MODULE_CODE_GLOBALVAR))
    return;
  PUSH(&reader->graph->context, start_node(reader));
  put_text(&reader->splitter, name_of_global(reader->splitter.strtab, record));
  if (matches_types)
    put_reference(&reader->splitter, TYPES, type);
}

// From LLVM 23 a module lists its GUIDs, and a global keeps its GUID if it is renamed. The rest of
// weld finds GUIDs from names, and so cannot tell what an index says of such a global.
static u64 find_guid(GraphReader *reader, const BitRecord *record, u32 id) {
  u64 of_name = guid_of(is_static(record) ? reader->state.static_prefix : text_of(""),
                        name_of_global(reader->splitter.strtab, record));
  u64 listed = id < reader->listed_guids.count ? reader->listed_guids.items[id] : 0;
  last_node(reader)->is_unknown |= listed && listed != of_name;
  return listed ? listed : of_name;
}

static void note_global(GraphReader *reader, const BitRecord *record, u32 node) {
  u32 id = reader->graph->globals.count;
  reader->state.has_failed |= id + 1 != reader->edges[VALUES].count;
  u64 guid = find_guid(reader, record, id);
  put_number(&reader->splitter, has_guid(reader->module.dso_locals, guid));
  put_reference(&reader->splitter, ATTACHMENTS, id);
  PUSH(&reader->edges[ATTACHMENTS], NOT_A_NODE);
  PUSH(&reader->graph->globals,
       (GraphGlobal){guid, record->code, node, UNKNOWN_NODE, id, is_static(record)});
  u64 target = record->code == MODULE_CODE_ALIAS ? operand(record, ALIAS_ALIASEE)
                                                 : operand(record, GLOBALVAR_INITID) - 1;
  PUSH(&reader->links, (ValueLink){id, operand(record, GLOBAL_TYPE), target});
  if (record->code == MODULE_CODE_FUNCTION && !operand(record, FUNCTION_ISPROTO))
    PUSH(&reader->defined_functions, id);
  add_global_to_context(reader, record);
}

static void note_constant(GraphReader *reader, const BitRecord *record, u32 first) {
  last_node(reader)->is_small_constant =
      reader->splitter.references.count == first && record->operands.count <= 2;
  put_reference(&reader->splitter, TYPES, reader->state.constant_type);
  if (record->code == CST_CODE_CE_CAST && !reader->state.is_past_globals)
    PUSH(&reader->links,
         (ValueLink){reader->edges[VALUES].count - 1, .target = operand(record, CE_CAST_OPVAL)});
}

// LLVM reads a compile unit's enums, retained types, variables and macros, and then drops them.
static void note_dropped_lists(GraphReader *reader, const BitRecord *record) {
  static const u8 lists[] = {9, 10, 12, 15};
  PUSH(&reader->always_read, start_node(reader));
  for (u32 i = 0; i < COUNT_OF(lists); i++) {
    put_number(&reader->splitter, operand(record, lists[i]) != 0);
    if (operand(record, lists[i]))
      put_reference(&reader->splitter, METADATA, operand(record, lists[i]) - 1);
  }
}

// A function's own metadata is read only if the function is imported, and so is never context.
static void note_metadata(GraphReader *reader, const BitRecord *record, u32 node) {
  enum { SUBPROGRAM_SCOPE = 1, TYPE_SCOPE = 5, TYPE_IDENTIFIER = 15, IS_DISTINCT = 1 };
  if (reader->state.is_past_globals)
    return;
  if (record->code == METADATA_COMPOSITE_TYPE && operand(record, TYPE_IDENTIFIER)) {
    while (reader->is_odr_type.count <= node)
      PUSH(&reader->is_odr_type, reader->is_odr_type.count == node);
    PUSH(&reader->graph->context, node);
  } else if (record->code == METADATA_COMPILE_UNIT) {
    note_dropped_lists(reader, record);
  } else if (record->code == METADATA_DERIVED_TYPE) {
    PUSH(&reader->members, (DebugMember){node, operand(record, TYPE_SCOPE) - 1});
  } else if (record->code == METADATA_SUBPROGRAM && !(operand(record, 0) & IS_DISTINCT)) {
    PUSH(&reader->members, (DebugMember){node, operand(record, SUBPROGRAM_SCOPE) - 1});
  }
}

static void attach_metadata(GraphReader *reader, u64 global, u32 node) {
  PUSH(&reader->always_read, node);
  if (edge_to(reader, ATTACHMENTS, global) == NOT_A_NODE && !reader->state.is_past_globals)
    reader->edges[ATTACHMENTS].items[global] = node;
  else
    reader->state.has_failed = true;
}

static void define(GraphReader *reader, const BitRecord *record, RecordLayout layout) {
  u32 node = start_node(reader), first = reader->splitter.references.count;
  extend_node(reader, record, layout.operands);
  if (layout.space == ATTACHMENTS)
    attach_metadata(reader, operand(record, 0), node);
  else
    PUSH(&reader->edges[layout.space], node);
  if (layout.space == TYPES)
    note_type(reader, record->code, node, first);
  else if (layout.space == METADATA)
    note_metadata(reader, record, node);
  else if (layout.space == ATTRIBUTE_GROUPS) // A group states its ID.
    reader->state.has_failed |= operand(record, 0) != reader->edges[ATTRIBUTE_GROUPS].count;
  else if (record->block == CONSTANTS_BLOCK_ID)
    note_constant(reader, record, first);
  else if (layout.space == VALUES)
    note_global(reader, record, node);
}

static void define_strings(GraphReader *reader, const BitRecord *record) {
  MetadataStrings strings = open_metadata_strings(record);
  for (Text string; next_metadata_string(&strings, &string);) {
    PUSH(&reader->edges[METADATA], start_node(reader));
    put_number(&reader->splitter, METADATA_STRINGS);
    put_text(&reader->splitter, string);
  }
  reader->state.has_failed |= strings.left > 0;
}

static void note_source_name(GraphReader *reader, const BitRecord *record) {
  enum { FIRST_WITH_SEMICOLON = 18 };
  reader->state.static_prefix =
      text_of(format("%s%c", record->operands.count ? string_in(record) : "<unknown>",
                     reader->module.version >= FIRST_WITH_SEMICOLON ? ';' : ':'));
}

// Each GUID takes two operands. The list comes before the globals.
static void note_guid_list(GraphReader *reader, const BitRecord *record) {
  reader->state.has_failed |= reader->graph->globals.count || record->operands.count % 2;
  for (u32 i = 0; i < record->operands.count; i += 2)
    PUSH(&reader->listed_guids, operand(record, i) << 32 | operand(record, i + 1));
}

// Functions

static int compare_links(const void *left, const void *right) {
  u32 a = ((const ValueLink *)left)->id, b = ((const ValueLink *)right)->id;
  return (a > b) - (a < b);
}

// Follows aliases and casts. Returns the alias itself if that leads nowhere.
static u32 find_aliasee(const GraphReader *reader, u32 alias) {
  enum { LONGEST_CHAIN = 16 };
  const ValueLink *link = &reader->links.items[alias];
  for (u32 i = 0; link && i < LONGEST_CHAIN; i++) {
    if (link->id < reader->graph->globals.count &&
        reader->graph->globals.items[link->id].code != MODULE_CODE_ALIAS)
      return link->id;
    link = bsearch(&(ValueLink){.id = link->target}, reader->links.items, reader->links.count,
                   sizeof(ValueLink), compare_links);
  }
  return alias;
}

// A function that is wanted has this as its definition until its body has been read.
#define AWAITS_BODY UINT32_MAX

static void find_definition(GraphReader *reader, GraphGlobal *global) {
  if (global->code == MODULE_CODE_ALIAS)
    global->object = find_aliasee(reader, global->object);
  GraphGlobal *object = &reader->graph->globals.items[global->object];
  if (object->code == MODULE_CODE_FUNCTION)
    object->definition = AWAITS_BODY;
  else if (object->code == MODULE_CODE_GLOBALVAR)
    object->definition = edge_to(reader, VALUES, reader->links.items[global->object].target);
}

static void finish_globals(GraphReader *reader) {
  EACH(member, reader->members) {
    u32 scope = edge_to(reader, METADATA, member->scope);
    if (scope < reader->is_odr_type.count && reader->is_odr_type.items[scope])
      PUSH(&reader->graph->context, member->node);
  }
  if (reader->is_odr_type.count)
    append_ids(&reader->graph->context, reader->always_read);
  EACH(global, reader->graph->globals)
    if (!reader->state.has_failed && has_guid(reader->wanted, global->guid))
      find_definition(reader, global);
  reader->state.shared_values = reader->edges[VALUES].count;
  reader->state.shared_metadata = reader->edges[METADATA].count;
  reader->state.is_past_globals = true;
}

// Ends the function that was being read, or else the part of the module before the functions.
static void finish_part(GraphReader *reader) {
  if (!reader->state.is_past_globals)
    finish_globals(reader);
  resolve_references(reader);
  reader->edges[VALUES].count = reader->state.shared_values;
  reader->edges[METADATA].count = reader->state.shared_metadata;
  reader->state.function = NULL;
}

// An argument or an instruction is known by its position in its function.
static void define_local(GraphReader *reader) {
  PUSH(&reader->edges[VALUES], NOT_A_NODE + reader->state.local_count++);
}

// Returns whether the function is wanted.
static bool start_function(GraphReader *reader) {
  finish_part(reader);
  reader->state.has_failed |= reader->state.function_count >= reader->defined_functions.count;
  if (reader->state.has_failed)
    return false;
  u32 id = reader->defined_functions.items[reader->state.function_count++];
  const TypeFacts *type = function_type(&reader->splitter, reader->links.items[id].type);
  if (!type || reader->graph->globals.items[id].definition != AWAITS_BODY)
    return false;
  reader->state.function = &reader->graph->globals.items[id];
  reader->state.local_count = 0;
  for (u32 i = 1; i < type->part_count; i++)
    define_local(reader);
  return true;
}

// A function's constants and metadata come first, so the rest of its records make one node.
static void extend_body(GraphReader *reader, const BitRecord *record, RecordLayout layout) {
  GraphGlobal *function = reader->state.function;
  if (function && function->definition == AWAITS_BODY)
    function->definition = start_node(reader);
  if (!function || function->definition != reader->graph->nodes.count - 1)
    reader->state.has_failed = true;
  else if (layout.role == UNKNOWN_RECORD)
    last_node(reader)->is_unknown = true;
  else if (extend_node(reader, record, layout.operands).has_result || layout.role == RESULT_RECORD)
    define_local(reader);
}

// The visitor

static bool enters_block(void *context, u32 block) {
  GraphReader *reader = context;
  reader->state.has_failed |= block == MODULE_BLOCK_ID && reader->state.module_count++;
  if (block == CONSTANTS_BLOCK_ID)
    reader->state.constant_type = UINT32_MAX;
  if (block == FUNCTION_BLOCK_ID)
    return start_function(reader);
  return !reader->state.has_failed && block != GLOBALVAL_SUMMARY_BLOCK_ID &&
         block != SYMTAB_BLOCK_ID && block != STRTAB_BLOCK_ID;
}

static void add_record(GraphReader *reader, const BitRecord *record, RecordLayout layout) {
  enum { FORMAT_VERSION = 2 }; // It has relative IDs and a string table.
  if (record->block == MODULE_BLOCK_ID && record->code == MODULE_CODE_VERSION) {
    reader->state.has_failed |= operand(record, 0) != FORMAT_VERSION;
  } else if (record->block == MODULE_BLOCK_ID && record->code == MODULE_CODE_GUIDLIST) {
    note_guid_list(reader, record);
  } else if (record->block == CONSTANTS_BLOCK_ID && record->code == CST_CODE_SETTYPE) {
    reader->state.constant_type = min(operand(record, 0), UINT32_MAX);
  } else if (record->block == METADATA_BLOCK_ID && record->code == METADATA_STRINGS) {
    define_strings(reader, record);
  } else if (layout.role == DEFINING_RECORD) {
    define(reader, record, layout);
  } else if (layout.role == CONTEXT_RECORD) {
    PUSH(&reader->graph->context, start_node(reader));
    extend_node(reader, record, layout.operands);
    if (record->block == MODULE_BLOCK_ID && record->code == MODULE_CODE_SOURCE_FILENAME)
      note_source_name(reader, record);
  } else if (layout.role == UNKNOWN_RECORD && record->block != FUNCTION_BLOCK_ID) {
    reader->state.has_failed = true;
  } else if (layout.role != IGNORED_RECORD) {
    extend_body(reader, record, layout);
  }
}

// Once the functions have begun, only they may define anything, and only constants and metadata.
static bool is_in_place(const GraphReader *reader, const BitRecord *record, RecordLayout layout) {
  enum { DEPTH_IN_FUNCTION = 2 };
  if (!reader->state.is_past_globals || layout.role != DEFINING_RECORD)
    return true;
  return record->depth == DEPTH_IN_FUNCTION &&
         (record->block == CONSTANTS_BLOCK_ID || record->block == METADATA_BLOCK_ID);
}

static bool read_record(void *context, const BitRecord *record) {
  enum { MOST_TEXT = 1 << 28 }; // This keeps every count well within 31 bits.
  GraphReader *reader = context;
  RecordLayout layout = layout_of(record);
  reader->state.has_failed |=
      !is_in_place(reader, record, layout) ||
      reader->splitter.text.count + 10 * (u64)record->operands.count + record->blob.size >
          MOST_TEXT;
  if (!reader->state.has_failed)
    add_record(reader, record, layout);
  return !reader->state.has_failed;
}

static GraphReader *reset(ModuleGraph *graph) {
  GraphReader *reader = graph->reader = graph->reader ? graph->reader : NEW(GraphReader);
  RecordSplitter *splitter = &reader->splitter;
  graph->nodes.count = graph->edges.count = graph->globals.count = graph->context.count = 0;
  splitter->types.count = splitter->type_parts.count = 0;
  splitter->text.count = splitter->references.count = 0;
  reader->links.count = reader->defined_functions.count = reader->listed_guids.count = 0;
  reader->members.count = reader->always_read.count = reader->is_odr_type.count = 0;
  for (u32 i = 0; i < ID_SPACE_COUNT; i++)
    reader->edges[i].count = 0;
  memset(&reader->state, 0, sizeof reader->state);
  reader->state.static_prefix = text_of("");
  reader->graph = graph;
  return reader;
}

bool read_module_graph(ModuleGraph *graph, SourceModule module, GuidSet wanted) {
  GraphReader *reader = reset(graph);
  reader->wanted = wanted;
  reader->module = module;
  reader->splitter.strtab = find_strtab(module.file);
  start_node(reader);
  last_node(reader)->is_unknown = true; // This is UNKNOWN_NODE.
  bool is_whole = walk_bitstream(module.file, (BitVisitor){enters_block, read_record, reader});
  finish_part(reader);
  start_node(reader); // This only marks where the last node ends.
  graph->text = reader->splitter.text;
  EACH(global, graph->globals)
    global->definition = global->definition == AWAITS_BODY ? UNKNOWN_NODE : global->definition;
  return is_whole && !reader->state.has_failed;
}
