// An LLVM module as a graph, from which imports.c hashes the part that a ThinLTO job imports.
//
// There is a node for each type, constant, global, piece of metadata and so on, and one for each
// function's body. A node has the operands of its records in two parts. Its edges are the operands
// that were IDs, and its text is all the others. An edit to one function changes IDs throughout the
// module, but leaves the text of the other nodes, and the shape of their edges, as they were.
//
// Building a graph takes two steps. records.c turns a record into text and references by ID, and
// graph.c reads the module's blocks and resolves those references to edges.
#pragma once

#include "lto/llvm/guid.h"
#include "lto/llvm/layouts.h"

// An edge is the index of a node, or one of these.
#define UNKNOWN_NODE 0U       // Stands for whatever weld could not read.
#define NOT_A_NODE (1U << 31) // Any number from here up, such as the position of an instruction.

// A node's text and edges end where those of the next node start.
typedef struct {
  u32 first_byte, first_edge;
  bool is_unknown;        // Its record did not fit its layout.
  bool is_small_constant; // Its only edge is its type.
} GraphNode;

typedef struct {
  u64 guid;
  u32 code;        // Such as MODULE_CODE_FUNCTION.
  u32 declaration; // A node.
  u32 definition;  // An edge to the body or the initialiser, if that was asked for.
  u32 object;      // The index of the global that has the definition. For an alias it is another.
  bool is_static;
} GraphGlobal;

// A zeroed graph is empty. Reading another module into a graph reuses its memory.
typedef struct {
  VEC(GraphNode) nodes;
  Buffer text;
  IdList edges;
  VEC(GraphGlobal) globals; // In the module's order.
  IdList context;           // The nodes that can affect an importer, whatever it imports.
  struct GraphReader *reader;
} ModuleGraph;

typedef struct {
  Bytes file;
  u32 version;        // The major version of the LLVM that wrote it.
  GuidSet dso_locals; // A declaration's text says whether it is one of these.
} SourceModule;

// Reads only the bodies of the `wanted` globals. Returns false if the module is damaged, or has
// something that weld does not know and cannot confine to one node.
bool read_module_graph(ModuleGraph *graph, SourceModule module, GuidSet wanted);
