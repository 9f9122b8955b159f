/**
 * Copies live tasks, and what they wait for, into the plain data of {@code report}.
 *
 * <p>It may use {@code calls}, {@code task} and the levels below. It changes no task, and knows no backend.
 */
@NullMarked
package dev.weft.internal.snapshot;

import org.jspecify.annotations.NullMarked;
