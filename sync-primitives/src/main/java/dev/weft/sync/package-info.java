/**
 * Go's {@code sync} package: locks, wait groups, conditions, semaphores and run-once helpers.
 *
 * <p>Each works between tasks on every backend, on ordinary threads, and between the two. A wait parks only its caller.
 * Misuse throws an unchecked exception and leaves the primitive as it was. Only a method that says so may switch.
 */
@NullMarked
package dev.weft.sync;

import org.jspecify.annotations.NullMarked;
