/**
 * Copies live tasks, and what they wait for, into the plain data of {@code report}.
 *
 * <p>It only reads tasks, through the {@code Census}, and knows no backend.
 */
@NullMarked
package dev.weft.internal.snapshot;

import org.jspecify.annotations.NullMarked;
