/** All reflection on the JDK. What Weft assumes of its internals stands here and nowhere else. */
@NullMarked
package dev.weft.internal.jdk;

import org.jspecify.annotations.NullMarked;
