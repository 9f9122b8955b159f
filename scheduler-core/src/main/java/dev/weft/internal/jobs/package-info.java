/**
 * Adapts a scheduler to the JDK's executors and futures.
 *
 * <p>It uses {@code launch}, {@code calls}, {@code task} and {@code util}.
 */
@NullMarked
package dev.weft.internal.jobs;

import org.jspecify.annotations.NullMarked;
