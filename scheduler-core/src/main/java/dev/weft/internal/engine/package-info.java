/**
 * What a task runs on, one engine for each backend.
 *
 * <p>An engine knows no task, no run loop and no public type. It may use {@code util} and {@code jdk}.
 */
@NullMarked
package dev.weft.internal.engine;

import org.jspecify.annotations.NullMarked;
