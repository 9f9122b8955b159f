/**
 * Runs a scheduler under a chooser, in virtual time. It is exported to the test kit alone.
 *
 * <p>It may use every package but {@code jobs}. Nothing in the scheduler uses it.
 */
@NullMarked
package dev.weft.internal.sim;

import org.jspecify.annotations.NullMarked;
