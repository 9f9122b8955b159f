/**
 * Every assumption about the JDK's internals: its private fields, its thread and class names, and its stacks.
 *
 * <p>It uses no other package of Weft. No other package reflects on the JDK.
 */
@NullMarked
package dev.weft.internal.jdk;

import org.jspecify.annotations.NullMarked;
