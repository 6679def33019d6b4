import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import weka.classifiers.trees.J48;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;

/** Runs J48 on each line of input (training file, test file, options) and prints a JSON line. */
public class J48Oracle {
    public static void main(String[] unused) throws Exception {
        BufferedReader jobs = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String job; (job = jobs.readLine()) != null; ) {
            String[] words = job.split("\t");
            Instances train = read(words[0]), test = read(words[1]);
            J48 tree = new J48();
            if (!tree.getCapabilities().test(train)) {
                System.out.println("null");
                continue;
            }
            tree.setOptions(Arrays.copyOfRange(words, 2, words.length));
            tree.buildClassifier(train);
            // Weka's Evaluation lets rounding decide between tied classes; J48 itself does not.
            int errors = 0;
            for (int row = 0; row < train.numInstances(); row++) {
                if (!train.instance(row).classIsMissing()
                    && tree.classifyInstance(train.instance(row)) != train.instance(row).classValue()) {
                    errors++;
                }
            }
            double[][] probabilities = new double[test.numInstances()][];
            for (int row = 0; row < probabilities.length; row++) {
                probabilities[row] = tree.distributionForInstance(test.instance(row));
            }
            System.out.println("[" + (int) tree.measureTreeSize() + "," + (int) tree.measureNumLeaves()
                + "," + errors + "," + Arrays.deepToString(probabilities) + "]");
        }
    }

    static Instances read(String path) throws Exception {
        Instances rows = DataSource.read(path);
        rows.setClassIndex(rows.numAttributes() - 1);
        return rows;
    }
}
