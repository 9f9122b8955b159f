/** Tests under virtual time, and a search for the schedule that breaks a program. Start at {@link dev.weft.test.Explorer}. */
@NullMarked
package dev.weft.test;

import org.jspecify.annotations.NullMarked;
