/** The Java agent: it rewrites the user's classes as they load, so that they call back into a simulation. */
@NullMarked
package dev.weft.test.internal.agent;

import org.jspecify.annotations.NullMarked;
