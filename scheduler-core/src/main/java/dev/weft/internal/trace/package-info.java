/**
 * A trace's buffer of events, and the files that are made of it.
 *
 * <p>It never sees a live task, and may use {@code report} and {@code util}.
 */
@NullMarked
package dev.weft.internal.trace;

import org.jspecify.annotations.NullMarked;
