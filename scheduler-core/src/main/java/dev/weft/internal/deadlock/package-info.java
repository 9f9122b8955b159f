/**
 * Proves that no task can run again, and frees the stuck tasks of a shutdown.
 *
 * <p>It may use {@code snapshot} and {@code task}, and knows no backend.
 */
@NullMarked
package dev.weft.internal.deadlock;

import org.jspecify.annotations.NullMarked;
