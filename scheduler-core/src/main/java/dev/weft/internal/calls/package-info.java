/**
 * The scheduler's own operations on a caller: sleep, yield, await, blocking calls and delayed spawns.
 *
 * <p>It may use {@code task} and the levels below, and knows no backend.
 */
@NullMarked
package dev.weft.internal.calls;

import org.jspecify.annotations.NullMarked;
