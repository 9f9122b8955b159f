package dev.weft.stress.classics;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Marks a program that has a bug when it is passed false, and is its correct twin when it is passed true. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@interface Bug {
    /** How the bug shows. Any other failure is the kit's fault, and no find. */
    Symptom value();
}
