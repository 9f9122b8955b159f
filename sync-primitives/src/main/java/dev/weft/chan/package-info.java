/**
 * Channels, select, signals and timers. They work between tasks on every backend, and on ordinary threads.
 *
 * <p>An operation that can block is a switch point whether or not it does, and throws {@link
 * java.util.concurrent.CancellationException} in a cancelled task or an interrupted thread. An operation that throws
 * or times out has had no effect. A duration of zero or less means "do not wait". Making a primitive or a
 * case never switches.
 */
@NullMarked
package dev.weft.chan;

import org.jspecify.annotations.NullMarked;
