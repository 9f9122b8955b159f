/**
 * Snapshots as plain data, and as text, JSON and DOT.
 *
 * <p>It never sees a live task, and may use {@code util} and {@code jdk}.
 */
@NullMarked
package dev.weft.internal.report;

import org.jspecify.annotations.NullMarked;
