/**
 * Adapts a scheduler to the JDK's executors and futures.
 *
 * <p>It may use {@code launch}, {@code calls} and {@code task}.
 */
@NullMarked
package dev.weft.internal.jobs;

import org.jspecify.annotations.NullMarked;
