/**
 * What a program chooses for a scheduler: its settings, the system properties, and the decorators around its work.
 *
 * <p>It knows no task, and may use {@code trace} and {@code util}.
 */
@NullMarked
package dev.weft.internal.config;

import org.jspecify.annotations.NullMarked;
