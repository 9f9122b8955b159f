package dev.weft.test.internal.agent;

import java.lang.classfile.Instruction;
import java.lang.classfile.constantpool.ConstantDynamicEntry;
import java.lang.classfile.instruction.ArrayStoreInstruction;
import java.lang.classfile.instruction.ConstantInstruction.LoadConstantInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.TypeCheckInstruction;

/**
 * Tells JaCoCo's instructions from the user's, in one method. Its stores race by design. It fetches its array into a
 * local when the method begins, and each of its probes goes from a load of that local to an array store.
 */
final class CoverageCounters {
    static final String PREFIX = "$jacoco";

    private int slot = -1;
    private boolean fetching;
    private boolean counting;

    /** Takes each instruction in order. */
    boolean includes(Instruction instruction) {
        if (counting) {
            counting = !(instruction instanceof ArrayStoreInstruction);
            return true;
        }
        if (fetching && instruction instanceof StoreInstruction store) slot = store.slot();
        fetching = isFetch(instruction) || (fetching && instruction instanceof TypeCheckInstruction);
        counting = instruction instanceof LoadInstruction load && load.slot() == slot;
        return fetching || counting;
    }

    private static boolean isFetch(Instruction instruction) {
        return switch (instruction) {
            case InvokeInstruction call -> call.name().stringValue().startsWith(PREFIX);
            case LoadConstantInstruction load
            when load.constantEntry() instanceof ConstantDynamicEntry constant ->
                constant.name().stringValue().startsWith(PREFIX);
            default -> false;
        };
    }
}
