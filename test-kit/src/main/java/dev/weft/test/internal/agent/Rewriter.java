package dev.weft.test.internal.agent;

import dev.weft.test.internal.races.Site;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeModel;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.FieldModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.attribute.StackMapFrameInfo;
import java.lang.classfile.attribute.StackMapTableAttribute;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.MethodHandleEntry;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.ref.WeakReference;
import java.lang.reflect.AccessFlag;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites one class of the user's. It changes only the code of methods, so reflection and the class's default {@code
 * serialVersionUID} stay as they were.
 */
final class Rewriter {
    // Making stack map frames anew would need the class hierarchy, which is not to be had while classes load. So the
    // old ones are kept: inserted code has no branch, keeps its values in fresh locals, and never comes between a "new"
    // and its label.
    private static final ClassFile FILES =
            ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS, ClassFile.ShortJumpsOption.FAIL_ON_SHORT_JUMPS);

    final Site.Source source;
    private final ClassModel type;
    private final Set<String> finalFields = new HashSet<>();
    private final Map<MemberRefEntry, Site.Member> members = new HashMap<>();
    private final List<MethodModel> tooLong = new ArrayList<>();

    Rewriter(ClassLoader loader, byte[] bytes) {
        this.type = FILES.parse(bytes);
        this.source = new Site.Source(
                new WeakReference<>(loader),
                type.thisClass().asInternalName().replace('/', '.'),
                type.findAttribute(Attributes.sourceFile())
                        .map(file -> file.sourceFile().stringValue())
                        .orElse(null));
        for (FieldModel field : type.fields()) {
            if (field.flags().has(AccessFlag.FINAL)) {
                finalFields.add(field.fieldName().stringValue());
            }
        }
    }

    byte[] rewrite() {
        try {
            return rewriteAllThatFit();
        } catch (IllegalArgumentException _) {
            type.methods().stream().filter(method -> !fits(method)).forEach(tooLong::add);
            return rewriteAllThatFit();
        }
    }

    /** Returns the methods that got no probes, because those would overflow a jump or the method's 64 KB. */
    List<String> methodsLeftOut() {
        return tooLong.stream().map(method -> method.methodName().stringValue()).toList();
    }

    private byte[] rewriteAllThatFit() {
        return FILES.transformClass(type, (out, member) -> {
            if (member instanceof MethodModel method) rewrite(out, method);
            else out.with(member);
        });
    }

    private boolean fits(MethodModel method) {
        try {
            FILES.transformClass(type, (out, member) -> {
                if (member == method) rewrite(out, method);
            });
            return true;
        } catch (IllegalArgumentException _) {
            return false;
        }
    }

    private void rewrite(ClassBuilder builder, MethodModel method) {
        if (tooLong.contains(method) || method.methodName().stringValue().startsWith(CoverageCounters.PREFIX)) {
            builder.with(method);
            return;
        }
        builder.transformMethod(method, (out, part) -> {
            if (!(part instanceof CodeModel code)) {
                out.with(part);
                return;
            }
            List<StackMapFrameInfo> frames = new ArrayList<>();
            code.findAttribute(Attributes.stackMapTable()).ifPresent(table -> frames.addAll(table.entries()));
            out.transformCode(
                    code,
                    new ProbeInserter(this, method, code, frames)
                            .andThen(Redirects::copy)
                            .andThen(CodeTransform.endHandler(end -> {
                                if (!frames.isEmpty()) end.with(StackMapTableAttribute.of(frames));
                            })));
        });
    }

    boolean declaresFinal(MemberRefEntry field) {
        return field.owner().equals(type.thisClass())
                && finalFields.contains(field.name().stringValue());
    }

    Site.Member memberOf(MemberRefEntry entry) {
        return members.computeIfAbsent(
                entry,
                _ -> new Site.Member(
                        entry.owner().asInternalName().replace('/', '.'),
                        entry.name().stringValue(),
                        entry.type().stringValue()));
    }

    /** Returns what a lambda or a method reference calls. Null for a serializable one, whose form must not change. */
    static @Nullable MethodHandleEntry targetOf(InvokeDynamicInstruction dynamic) {
        var bootstrap = dynamic.invokedynamic().bootstrap();
        MemberRefEntry factory = bootstrap.bootstrapMethod().reference();
        boolean isLambda = factory.owner().name().equalsString("java/lang/invoke/LambdaMetafactory")
                && factory.name().equalsString("metafactory");
        return isLambda ? (MethodHandleEntry) bootstrap.arguments().get(1) : null;
    }
}
