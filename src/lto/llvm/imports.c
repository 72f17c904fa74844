// Hashes the part of a module's graph that can be reached from its context and from some globals.
//
// The walk is breadth-first. It numbers nodes in the order in which it meets them, and writes out
// each node's text and the numbers of its edges. Two walks thus give the same bytes only if their
// parts of the graphs are alike, down to which nodes are shared. That matters because metadata may
// be `distinct`: two such nodes with the same contents are still different scopes or loops.
//
// The context is walked once for a module, and each list of imports carries on from there.
#include "lto/llvm/imports.h"

struct ImportHasher {
  ModuleGraph graph;
  Guids wanted;
  IdList numbers; // Indexed by node. They start from 1, and 0 means that the node has not been met.
  IdList met;     // The nodes that have numbers, in order.
  u32 written;    // How many of those have been written out.
  Buffer output;
  bool has_met_unknown;
};

ImportHasher *new_import_hasher(void) { return NEW(ImportHasher); }

static void write_number(ImportHasher *hasher, u32 number) {
  append(&hasher->output, &number, sizeof number);
}

static void write_edge(ImportHasher *hasher, u32 edge) {
  if (edge < NOT_A_NODE && !hasher->numbers.items[edge]) {
    PUSH(&hasher->met, edge);
    hasher->numbers.items[edge] = hasher->met.count;
  }
  write_number(hasher, edge < NOT_A_NODE ? hasher->numbers.items[edge] : edge);
}

static void write_text(ImportHasher *hasher, const GraphNode *node) {
  u32 size = node[1].first_byte - node->first_byte;
  hasher->has_met_unknown |= node->is_unknown;
  write_number(hasher, size);
  write_number(hasher, node[1].first_edge - node->first_edge);
  if (size)
    append(&hasher->output, hasher->graph.text.items + node->first_byte, size);
}

// Each function has its own copy of a constant such as `i32 0`, until some variable is initialised
// with it, and then they share one. So a small constant gets no number, and is written at each use.
static void write_node(ImportHasher *hasher, const GraphNode *node) {
  const ModuleGraph *graph = &hasher->graph;
  write_text(hasher, node);
  for (u32 i = node->first_edge; i < node[1].first_edge; i++) {
    u32 edge = graph->edges.items[i];
    if (edge < NOT_A_NODE && graph->nodes.items[edge].is_small_constant) {
      write_number(hasher, 0);
      write_text(hasher, &graph->nodes.items[edge]);
      edge = graph->edges.items[graph->nodes.items[edge].first_edge];
    }
    write_edge(hasher, edge);
  }
}

// Writes out all that has been met, and all that it leads to.
static void finish_walk(ImportHasher *hasher) {
  write_number(hasher, 0); // No edge has this number, so it ends the list of roots.
  while (hasher->written < hasher->met.count)
    write_node(hasher, &hasher->graph.nodes.items[hasher->met.items[hasher->written++]]);
}

static Key finish_digest(ImportHasher *hasher, Key start) {
  KeyMaker maker = start_key("imported " IMPORT_DIGEST_REVISION);
  mix_key(&maker, start);
  mix_bytes(&maker, bytes_in(hasher->output));
  hasher->output.count = 0;
  return hasher->has_met_unknown ? (Key){0} : finish_key(&maker);
}

static Key digest_context(ImportHasher *hasher) {
  hasher->numbers.count = hasher->met.count = hasher->written = 0;
  hasher->has_met_unknown = false;
  while (hasher->numbers.count < hasher->graph.nodes.count)
    PUSH(&hasher->numbers, 0);
  EACH(node, hasher->graph.context)
    write_edge(hasher, *node);
  finish_walk(hasher);
  return finish_digest(hasher, (Key){0});
}

// An alias is imported as a copy of its aliasee.
static void write_imported_globals(ImportHasher *hasher, GuidSet imports) {
  u32 found = 0;
  EACH(global, hasher->graph.globals) {
    if (!has_guid(imports, global->guid))
      continue;
    const GraphGlobal *object = &hasher->graph.globals.items[global->object];
    write_edge(hasher, global->declaration);
    write_edge(hasher, object->declaration);
    write_edge(hasher, object->definition);
    found++;
  }
  hasher->has_met_unknown |= found != imports.count;
}

// The importer's variables end up in the order that they have in this module.
static void write_order_of_variables(ImportHasher *hasher) {
  EACH(global, hasher->graph.globals) {
    u32 number = hasher->numbers.items[global->declaration];
    if (global->code == MODULE_CODE_GLOBALVAR && (number || !global->is_static))
      write_number(hasher, number);
  }
}

static Key digest_list(ImportHasher *hasher, Key context, GuidSet imports) {
  u32 context_size = hasher->met.count;
  hasher->has_met_unknown = false;
  write_imported_globals(hasher, imports);
  finish_walk(hasher);
  write_order_of_variables(hasher);
  while (hasher->met.count > context_size)
    hasher->numbers.items[hasher->met.items[--hasher->met.count]] = 0;
  hasher->written = context_size;
  return finish_digest(hasher, context);
}

void digest_imports(ImportHasher *hasher, SourceModule module, ImportLists lists, Key *digests) {
  hasher->wanted.count = 0;
  EACH(list, lists)
    EACH(guid, *list)
      PUSH(&hasher->wanted, *guid);
  Key context = read_module_graph(&hasher->graph, module, make_guid_set(hasher->wanted))
                    ? digest_context(hasher)
                    : (Key){0};
  for (u32 i = 0; i < lists.count; i++)
    digests[i] =
        is_same_key(context, (Key){0}) ? context : digest_list(hasher, context, lists.items[i]);
}
