/** Schedules: the strategies that make them, and the tokens that store them. */
@NullMarked
package dev.weft.test.internal;

import org.jspecify.annotations.NullMarked;
