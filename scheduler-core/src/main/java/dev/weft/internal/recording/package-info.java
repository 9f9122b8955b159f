/**
 * Turns what a scheduler's observer hears into a trace.
 *
 * <p>It reads the tasks of both kinds of dispatcher, and changes nothing that they do.
 */
@NullMarked
package dev.weft.internal.recording;

import org.jspecify.annotations.NullMarked;
