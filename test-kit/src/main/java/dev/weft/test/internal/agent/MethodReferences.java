package dev.weft.test.internal.agent;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Links a method reference, such as {@code list::add}, so that a probe precedes its call. A bridge method in the user's
 * class would show in reflection and in stacks, and would make other threads wait for that class's initializer.
 */
public final class MethodReferences {
    /** Which of the call's arguments its probe takes: none for a static method, the receiver, or a key as well. */
    static final int NO_ARGUMENT = 0;

    static final int RECEIVER = 1;
    static final int RECEIVER_AND_KEY = 2;

    private MethodReferences() {}

    /** A bootstrap method like {@link LambdaMetafactory#metafactory}, with two more arguments for the probe. */
    public static CallSite link(
            MethodHandles.Lookup caller,
            String name,
            MethodType factoryType,
            MethodType erasedType,
            MethodHandle method,
            MethodType exactType,
            int site,
            int arguments)
            throws Throwable {
        MethodType probeType = MethodType.genericMethodType(arguments)
                .changeReturnType(void.class)
                .appendParameterTypes(int.class);
        MethodHandle probe = MethodHandles.lookup()
                .findStatic(Probes.class, arguments == NO_ARGUMENT ? "staticCall" : "call", probeType);
        MethodType whole = exactType.insertParameterTypes(0, factoryType.parameterList());
        MethodHandle probed = MethodHandles.foldArguments(
                method.asFixedArity().asType(whole),
                MethodHandles.insertArguments(probe, arguments, site)
                        .asType(methodType(void.class, whole.parameterList().subList(0, arguments))));
        MethodHandle factory = LambdaMetafactory.metafactory(
                        caller,
                        name,
                        factoryType.insertParameterTypes(0, MethodHandle.class),
                        erasedType,
                        MethodHandles.exactInvoker(whole),
                        exactType)
                .getTarget()
                .bindTo(probed);
        // A reference that captures nothing is one object, however often it is evaluated.
        return new ConstantCallSite(
                factoryType.parameterCount() > 0
                        ? factory
                        : MethodHandles.constant(factoryType.returnType(), factory.invoke()));
    }
}
