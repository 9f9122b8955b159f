/** What the packages of primitives share. It is not exported. */
@NullMarked
package dev.weft.support;

import org.jspecify.annotations.NullMarked;
