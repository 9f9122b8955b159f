/**
 * What a scheduler tells its observers. It is exported to the test kit alone.
 *
 * <p>It uses only the public types.
 */
@NullMarked
package dev.weft.internal.hooks;

import org.jspecify.annotations.NullMarked;
