/** Snapshots as plain data, their wait-for graph, and their renderings. Nothing here touches a live scheduler. */
@NullMarked
package dev.weft.internal.report;

import org.jspecify.annotations.NullMarked;
