/** How the test kit and the tracer watch and steer a scheduler. */
@NullMarked
package dev.weft.internal.hooks;

import org.jspecify.annotations.NullMarked;
