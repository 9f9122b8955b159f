package dev.weft.examples.raft;

import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.List;

/** Messages as bytes: a letter for the kind, the sender, the term, and then the kind's own fields. */
final class Codec {
    private Codec() {}

    static byte[] encode(Message message) throws IOException {
        var bytes = new ByteArrayOutputStream();
        var out = new DataOutputStream(bytes);
        switch (message) {
            case Message.RequestVote request -> begin(out, 'Q', request, request.lastIndex(), request.lastTerm());
            case Message.Vote vote -> begin(out, 'V', vote);
            case Message.Accepted accepted -> begin(out, 'Y', accepted, accepted.index());
            case Message.Refused refused -> begin(out, 'N', refused, refused.index());
            case Message.Append append -> {
                int count = append.entries().size();
                begin(out, 'A', append, append.previousIndex(), append.previousTerm(), count);
                for (Entry entry : append.entries()) {
                    out.writeInt(entry.term());
                    out.writeUTF(entry.command());
                }
                out.writeInt(append.commitIndex());
            }
        }
        return bytes.toByteArray();
    }

    private static void begin(DataOutputStream out, char kind, Message message, int... numbers) throws IOException {
        out.writeByte(kind);
        out.writeByte(message.from());
        out.writeInt(message.term());
        for (int number : numbers) out.writeInt(number);
    }

    static Message read(DataInput in) throws IOException {
        int kind = in.readUnsignedByte();
        int from = in.readUnsignedByte();
        if (from >= Cluster.SIZE) throw new ProtocolException("there is no node " + from);
        int term = count(in);
        return switch (kind) {
            case 'Q' -> new Message.RequestVote(from, term, count(in), count(in));
            case 'V' -> new Message.Vote(from, term);
            case 'Y' -> new Message.Accepted(from, term, count(in));
            case 'N' -> new Message.Refused(from, term, count(in));
            case 'A' -> new Message.Append(from, term, count(in), count(in), entries(in), count(in));
            default -> throw new ProtocolException("there is no message of kind " + kind);
        };
    }

    private static List<Entry> entries(DataInput in) throws IOException {
        var entries = new ArrayList<Entry>();
        for (int left = count(in); left > 0; left--) entries.add(new Entry(count(in), in.readUTF()));
        return List.copyOf(entries);
    }

    private static int count(DataInput in) throws IOException {
        int number = in.readInt();
        if (number < 0) throw new ProtocolException("a term, an index or a count is negative: " + number);
        return number;
    }
}
