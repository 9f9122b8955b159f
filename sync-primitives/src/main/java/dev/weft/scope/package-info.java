/** Lifetimes for work: {@link dev.weft.scope.Context} carries cancellation and deadlines, {@link dev.weft.scope.Group} owns tasks. */
@NullMarked
package dev.weft.scope;

import org.jspecify.annotations.NullMarked;
