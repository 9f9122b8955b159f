package dev.weft.stress.classics;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Marks a program without a bug. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@interface Correct {}
