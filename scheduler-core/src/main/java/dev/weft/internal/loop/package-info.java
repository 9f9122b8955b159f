/**
 * Runs tasks in turns on one carrier.
 *
 * <p>It may use {@code task} and the levels below. It knows nothing of deadlock proofs, traces or the watchdog.
 */
@NullMarked
package dev.weft.internal.loop;

import org.jspecify.annotations.NullMarked;
