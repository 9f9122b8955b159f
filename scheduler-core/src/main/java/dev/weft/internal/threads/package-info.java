/**
 * Runs each task on a thread of its own.
 *
 * <p>It may use {@code task} and the levels below. It knows nothing of deadlock proofs, traces or the watchdog.
 */
@NullMarked
package dev.weft.internal.threads;

import org.jspecify.annotations.NullMarked;
