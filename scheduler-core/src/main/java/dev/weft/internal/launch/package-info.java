/**
 * Assembles and starts a scheduler, and waits for its end.
 *
 * <p>It may use every package but {@code jobs} and {@code sim}, and is the one that chooses by backend.
 */
@NullMarked
package dev.weft.internal.launch;

import org.jspecify.annotations.NullMarked;
