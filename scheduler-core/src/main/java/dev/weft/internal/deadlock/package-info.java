/**
 * Proves that no task can run again, and frees the stuck tasks of a shutdown.
 *
 * <p>It may use {@code snapshot}, {@code calls}, {@code task} and the levels below, and knows no backend.
 */
@NullMarked
package dev.weft.internal.deadlock;

import org.jspecify.annotations.NullMarked;
