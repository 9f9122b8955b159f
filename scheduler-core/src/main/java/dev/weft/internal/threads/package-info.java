/**
 * Runs each task on a thread of its own: a platform thread, or a virtual one in the JDK's pool.
 *
 * <p>It may use {@code task} and the levels below. It knows nothing of deadlock proofs, traces or the watchdog.
 */
@NullMarked
package dev.weft.internal.threads;

import org.jspecify.annotations.NullMarked;
