package dev.weft.test.internal.agent;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeModel;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.MethodModel;
import java.lang.classfile.attribute.StackMapTableAttribute;

/** Rewrites one class of the user's. It keeps every member, modifier and stack map frame that the class has. */
final class Rewriter {
    // Making frames anew would need the class hierarchy, which is not to be had while classes load. So inserted code
    // has no branch, keeps its values in fresh locals, and never stands just before a "new".
    private static final ClassFile FILES =
            ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS, ClassFile.ShortJumpsOption.FAIL_ON_SHORT_JUMPS);

    private Rewriter() {}

    static byte[] rewrite(byte[] bytes) {
        ClassModel type = FILES.parse(bytes);
        return FILES.transformClass(type, (builder, member) -> {
            if (!(member instanceof MethodModel method)) {
                builder.with(member);
                return;
            }
            builder.transformMethod(method, (out, part) -> {
                if (!(part instanceof CodeModel code)) {
                    out.with(part);
                    return;
                }
                var frames = code.findAttribute(Attributes.stackMapTable()).map(StackMapTableAttribute::entries);
                out.withCode(body -> {
                    body.transform(code, redirects());
                    frames.map(StackMapTableAttribute::of).ifPresent(body::with);
                });
            });
        });
    }

    /** Returns a new transform, for one method, that points its uses of the JDK's time and threads at the kit. */
    private static CodeTransform redirects() {
        return Redirects::copy;
    }
}
