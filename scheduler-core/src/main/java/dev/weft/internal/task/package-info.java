/**
 * What a task is, and how it waits, is cancelled and ends, on any backend.
 *
 * <p>It reaches the packages above it only through its own interfaces: {@code Dispatcher}, {@code Census}, {@code Judge}
 * and {@code Lifecycle.Listener}.
 */
@NullMarked
package dev.weft.internal.task;

import org.jspecify.annotations.NullMarked;
