/* Edges have gained data, in the runtime and in the driver. None means the old, plain edge. */
#ifndef NVCCFIX_GRAPH_EDGES_H
#define NVCCFIX_GRAPH_EDGES_H
#include "arguments.h"

#define NVCCFIX_PLAIN_EDGES(Result, cu, Graph, Node, Parameters) \
    NVCCFIX_RESTORED Result nvccfix_##cu##GraphGetEdges(Graph graph, Node* from, Node* to, size_t* count) { \
        return cu##GraphGetEdges(graph, from, to, NULL, count); \
    } \
    NVCCFIX_RESTORED Result nvccfix_##cu##GraphAddNode(Node* node, Graph graph, const Node* from, size_t count, Parameters* kind) { \
        return cu##GraphAddNode(node, graph, from, NULL, count, kind); \
    } \
    NVCCFIX_RESTORED Result nvccfix_##cu##GraphAddDependencies(Graph graph, const Node* from, const Node* to, size_t count) { \
        return cu##GraphAddDependencies(graph, from, to, NULL, count); \
    } \
    NVCCFIX_RESTORED Result nvccfix_##cu##GraphRemoveDependencies(Graph graph, const Node* from, const Node* to, size_t count) { \
        return cu##GraphRemoveDependencies(graph, from, to, NULL, count); \
    } \
    NVCCFIX_RESTORED Result nvccfix_##cu##GraphNodeGetDependencies(Node node, Node* found, size_t* count) { \
        return cu##GraphNodeGetDependencies(node, found, NULL, count); \
    } \
    NVCCFIX_RESTORED Result nvccfix_##cu##GraphNodeGetDependentNodes(Node node, Node* found, size_t* count) { \
        return cu##GraphNodeGetDependentNodes(node, found, NULL, count); \
    }
#endif
