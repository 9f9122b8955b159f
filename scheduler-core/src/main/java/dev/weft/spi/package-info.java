/**
 * The seam: everything that a synchronization primitive needs, and all that Weft's own primitives use.
 *
 * <p>A primitive keeps its state under a {@link dev.weft.spi.Guard} and its waiters in a {@link
 * dev.weft.spi.WaitQueue}. A blocking operation goes in this order:
 *
 * <ol>
 *   <li>refuse misuse, and call {@link dev.weft.spi.SchedulerWaiter#checkpoint(Operation, Guard)};
 *   <li>under the guard, finish now if that is possible; otherwise arm the waiter and queue its node;
 *   <li>with the guard released, park, and act on the {@link dev.weft.spi.Outcome}.
 * </ol>
 *
 * <p>The waker completes the hand-off: under the guard it claims a node and writes the value, and after releasing the
 * guard it readies the node. Wake-up, timeout and cancellation race for that one claim, so exactly one of them counts.
 * Code written this way works on every backend and on ordinary threads, and appears in deadlock reports.
 */
@NullMarked
package dev.weft.spi;

import org.jspecify.annotations.NullMarked;
