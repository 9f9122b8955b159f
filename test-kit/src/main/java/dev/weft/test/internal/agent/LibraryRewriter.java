package dev.weft.test.internal.agent;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeModel;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.MethodModel;
import java.lang.classfile.attribute.StackMapTableAttribute;

/**
 * Gives a library's class the {@link Redirects} and nothing else. A cache whose clock stayed real would never expire
 * across a virtual sleep, and a loop that waits for that clock would spin.
 */
final class LibraryRewriter {
    // One call takes the place of another of the same shape, so the old stack map frames still hold.
    private static final ClassFile FILES = ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS);

    private LibraryRewriter() {}

    /** Returns false for most classes that need nothing, without parsing them. */
    static boolean mayBeNeededBy(byte[] bytes) {
        var text = new String(bytes, ISO_8859_1);
        return text.contains("nanoTime") || text.contains("currentTimeMillis") || text.contains("currentThread");
    }

    static byte[] rewrite(byte[] bytes) {
        return FILES.transformClass(FILES.parse(bytes), (type, member) -> {
            if (!(member instanceof MethodModel method)) {
                type.with(member);
                return;
            }
            type.transformMethod(method, (out, part) -> {
                if (part instanceof CodeModel code) out.transformCode(code, keepingFramesOf(code));
                else out.with(part);
            });
        });
    }

    private static CodeTransform keepingFramesOf(CodeModel code) {
        CodeTransform redirect = Redirects::copy;
        return redirect.andThen(CodeTransform.endHandler(end -> code.findAttribute(Attributes.stackMapTable())
                .ifPresent(table -> end.with(StackMapTableAttribute.of(table.entries())))));
    }
}
