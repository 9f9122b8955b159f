/**
 * Clocks, and the actions that wait for a deadline.
 *
 * <p>It knows no task, and may use {@code util}.
 */
@NullMarked
package dev.weft.internal.time;

import org.jspecify.annotations.NullMarked;
