/** Tasks and schedulers. Start with {@link dev.weft.Weft}. */
@NullMarked
package dev.weft;

import org.jspecify.annotations.NullMarked;
