/** Waiters, tasks, the run loop, deadlines, cancellation, liveness and shutdown. */
@NullMarked
package dev.weft.internal.runtime;

import org.jspecify.annotations.NullMarked;
