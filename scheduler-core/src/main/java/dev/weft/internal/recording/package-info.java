/**
 * Turns what a scheduler's observer hears into a trace.
 *
 * <p>It may use {@code snapshot}, {@code loop}, {@code threads} and the levels below, and changes nothing that tasks
 * do.
 */
@NullMarked
package dev.weft.internal.recording;

import org.jspecify.annotations.NullMarked;
