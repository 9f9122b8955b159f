/**
 * What a task is, and how it waits, is cancelled and ends, on any backend.
 *
 * <p>It may use {@code config} and the levels below that. It reaches the packages above it only through types that they
 * implement: {@code Dispatcher}, {@code TaskState}, {@code Census}, {@code Judge} and the like.
 */
@NullMarked
package dev.weft.internal.task;

import org.jspecify.annotations.NullMarked;
