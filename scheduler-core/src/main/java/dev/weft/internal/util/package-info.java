/**
 * Helpers that know no task: text, the log, spin locks, and Weft's own threads.
 *
 * <p>It may use {@code jdk}.
 */
@NullMarked
package dev.weft.internal.util;

import org.jspecify.annotations.NullMarked;
