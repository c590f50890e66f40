import { ensureCurrentBuild } from '../../scripts/current-build.cjs';

export default () => void ensureCurrentBuild();
